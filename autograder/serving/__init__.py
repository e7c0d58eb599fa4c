"""The students' server: handing in, hints before the deadline, and the final feedback."""
