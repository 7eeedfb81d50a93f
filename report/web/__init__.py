"""The front end that the report and the server share: plain scripts and one style sheet."""
