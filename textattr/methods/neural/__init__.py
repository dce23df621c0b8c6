"""What the torch methods share."""
