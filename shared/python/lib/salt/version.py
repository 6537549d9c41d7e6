"""The release of Salt that modules may count on, as the `saltversion` grain gives it."""
__version__ = "3006.0"
__version_info__ = (3006, 0)
