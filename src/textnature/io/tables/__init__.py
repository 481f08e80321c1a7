"""Tables in any format, and the roles of their columns."""
