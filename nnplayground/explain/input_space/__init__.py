"""What a network answers across the space of its inputs."""
