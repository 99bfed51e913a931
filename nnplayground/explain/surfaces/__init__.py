"""Neurons as surfaces over the plane of inputs."""
