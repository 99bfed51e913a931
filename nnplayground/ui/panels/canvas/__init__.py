"""Drawing digits."""
