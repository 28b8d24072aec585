"""The local web app in which people go through the findings."""
