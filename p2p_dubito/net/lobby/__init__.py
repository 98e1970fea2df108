"""What a guest checks and is warned of before it signs, and joining a host of wire version 1 (SPEC 13.1).

The checks and the cautions serve the table protocol too.
"""
