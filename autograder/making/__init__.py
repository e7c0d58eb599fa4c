"""What is made from a table or an assignment: a new one, a shorter lab, worked solutions."""
