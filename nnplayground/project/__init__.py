"""What a user works on and saves: data, network, settings and history."""
