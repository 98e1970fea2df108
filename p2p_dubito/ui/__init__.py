"""The screens. Both draw one view of the table and share one set of words."""
