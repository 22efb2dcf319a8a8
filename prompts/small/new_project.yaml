system: Choose a short folder name for the app that the user wants.
examples:
  - user: |-
      Modules: none
      Request: I need a gym module with members and classes
    solid_new: { name: gym-app }
