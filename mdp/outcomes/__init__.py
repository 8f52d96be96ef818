"""Decision processes whose episodes end in partly ordered outcomes."""
