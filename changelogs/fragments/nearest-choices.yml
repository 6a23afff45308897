---
minor_changes:
  - An unknown key or value is answered with the three nearest choices when there are more than ten.
