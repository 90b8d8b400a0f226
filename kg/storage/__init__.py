"""A graph's folder: its generations, their files, and checks for damage."""
