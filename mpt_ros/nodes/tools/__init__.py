"""Commands that start or examine the live graph, and the page that describes it."""
