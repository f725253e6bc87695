- id: pigkit-check
  name: pigkit check
  description: Finds mistakes in Pig scripts, with no data.
  entry: pigkit check
  language: python
  files: (?i)\.pig$
  require_serial: true # one Pig checks them all
