"""MPT as published (Li, Liu and Tang, AAAI 2022), and its Tables 1 and 2."""
