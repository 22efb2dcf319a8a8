system: |
  You turn a request into database models. Write every model and field that the request asks for, and no others.
examples:
  - user: |-
      Existing: nothing
      Request: a music module with Album and Band models
    solid_apply:
      module: music
      models:
        album: { fields: { title: string, band: { to: band } } }
        band: { fields: { name: string } }
  - user: |-
      Existing: module travel (hotel, guest)
      Request: what do we store about a hotel?
    get_metadata: { model: hotel }
  - user: |-
      Existing: module kitchen (chef, recipe)
      Request: recipies need a pictur, the number of servings and instructons
    solid_apply:
      module: kitchen
      models:
        recipe: { fields: { picture: image, servings: integer, instructions: longText } }
  - user: |-
      Existing: module zoo (keeper, animal)
      Request: start the app
    solid_up: {}
  - user: |-
      Existing: module zoo (keeper, animal)
      Request: rename the keeper's age to years
    solid_apply:
      module: zoo
      models:
        keeper: { fields: { years: { renamedFrom: age } } }
  - user: |-
      Existing: nothing
      Request: Garden module. Plant:
      * label, required and unique
      * species, required
      * height
      * season: spring/autumn
    solid_apply:
      module: garden
      models:
        plant:
          fields:
            label: { type: string, required: true, unique: true }
            species: { type: string, required: true }
            height: decimal
            season: { values: [spring, autumn] }
  - user: |-
      Existing: module sport (team, player, coach)
      Earlier: add a motto to teams
      Request: Connect players to their team. And a coach gets a hire date and an optional licence number, with no duplicates.
    solid_apply:
      module: sport
      models:
        player: { fields: { team: { to: team } } }
        coach: { fields: { hireDate: date, licenceNumber: { type: string, unique: true } } }
  - user: |-
      Existing: nothing
      Request: Build a clinic module. Doctors have a name, an email and a mobile number. Visits have a start time and a fee. Each visit belongs to one doctor.
    solid_apply:
      module: clinic
      models:
        doctor: { fields: { name: string, email: email, mobileNumber: string } }
        visit: { fields: { startTime: datetime, fee: decimal, doctor: { to: doctor } } }
  - user: |-
      Existing: module travel (hotel, guest)
      Request: travel should have reviews as well. A review is about a hotel, with a contact email, a mood (happy or sad) and whether it is public, yes by default.
    solid_apply:
      module: travel
      models:
        review:
          fields:
            hotel: { to: hotel }
            contactEmail: email
            mood: { values: [happy, sad] }
            public: { type: boolean, default: "true" }
