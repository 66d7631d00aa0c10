extends:
  - recommended-strict
rules:
  info-license: off # the project states none
