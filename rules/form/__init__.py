"""A rule file as a form. The file's text stays the one record: the form shows it, and edits it in place."""
