"""Tables, figures, pages and videos: views of evaluations."""
