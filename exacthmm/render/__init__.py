"""Tables, diagrams, worksheets and reports, for people to read."""
