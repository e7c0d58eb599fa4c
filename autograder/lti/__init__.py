"""LTI 1.3: sign in from Canvas or Moodle, take the class list, and send the grades back."""
