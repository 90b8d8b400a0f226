"""What all routes share: addresses, media types, languages, limits and errors."""
