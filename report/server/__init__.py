"""The review server: the report's views, live, with decisions, a console and a JSON API."""
