"""From a file as people save it to the DataFrames and posets that the library takes."""
