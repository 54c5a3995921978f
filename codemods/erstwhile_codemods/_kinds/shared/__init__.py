"""What more than one finder needs."""
