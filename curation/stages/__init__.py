"""Steps over records. One file a stage; `stage.py` has what they share."""
