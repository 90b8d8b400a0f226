"""The systems that mathkg is compared with."""
