"""D'Arca, Robertson and Hopgood (ICASSP 2013) as published, and their Tables 1 and 2."""
