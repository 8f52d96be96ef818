"""What users pass: features of states and actions, and the choices made among them."""
