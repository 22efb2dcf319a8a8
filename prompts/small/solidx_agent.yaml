system: |
  You turn a request into database models. Write every model and field that the request asks for, and no others. The models in brackets exist already, with their fields.
examples:
  - user: |-
      Modules: none
      Request: a music module with Album and Band models
    solid_apply:
      module: music
      models:
        - { name: album, fields: { title: { type: shortText }, band: { type: relation, to: band } } }
        - { name: band, fields: { name: { type: shortText } } }
  - user: |-
      Modules: travel (hotel)
      Request: what do we store about a hotel?
    get_metadata: { model: hotel }
  - user: |-
      Modules: zoo
      Request: start the app
    solid_up: {}
  - user: |-
      Modules: zoo (keeper)
      Request: rename the keeper's age to years, and drop its badge
    solid_apply:
      module: zoo
      models:
        - { name: keeper, fields: { years: { renamedFrom: age }, badge: { remove: true } } }
  - user: |-
      Modules: zoo (cage)
      Request: delete the cage model
    solid_apply:
      module: zoo
      models:
        - { name: cage, remove: true }
  - user: |-
      Modules: kitchen (recipe)
      Request: recipies need a pictur, servings, instructons and level easy/hard
    solid_apply:
      module: kitchen
      models:
        - name: recipe
          fields:
            picture: { type: image }
            servings: { type: integer }
            instructions: { type: longText }
            level: { type: enum, values: [easy, hard] }
  - user: |-
      Modules: none
      Request: Build a clinic module. Doctors have a name (required) and an email. Visits have a start time and a fee. Each visit belongs to one doctor.
    solid_apply:
      module: clinic
      models:
        - { name: doctor, fields: { name: { type: shortText, required: true }, email: { type: email } } }
        - name: visit
          fields: { startTime: { type: datetime }, fee: { type: decimal }, doctor: { type: relation, to: doctor } }
  - user: |-
      Modules: sport (player)
      Earlier: Add a Player model with a name
      Request: it should have a height too
    solid_apply:
      module: sport
      models:
        - { name: player, fields: { height: { type: decimal } } }
  - user: |-
      Modules: sport (team, player, coach)
      Request: Connect players to their team. And a coach gets a hire date and an optional licence number, with no duplicates.
    solid_apply:
      module: sport
      models:
        - { name: player, fields: { team: { type: relation, to: team } } }
        - { name: coach, fields: { hireDate: { type: date }, licenceNumber: { type: shortText, unique: true } } }
  - user: |-
      Modules: travel (hotel)
      Request: travel should have reviews as well. A review is about a hotel, with the guest's email, a mood (happy or sad) and whether it is public, yes by default.
    solid_apply:
      module: travel
      models:
        - name: review
          fields:
            hotel: { type: relation, to: hotel }
            guestEmail: { type: email }
            mood: { type: enum, values: [happy, sad] }
            public: { type: boolean, default: true }
  - user: |-
      Modules: kitchen (chef, oven)
      Request: chef - add nickname, start_date; oven - add wattage
    solid_apply:
      module: kitchen
      models:
        - { name: chef, fields: { nickname: { type: shortText }, startDate: { type: date } } }
        - { name: oven, fields: { wattage: { type: integer } } }
  - user: |-
      Modules: zoo (animal)
      Request: we also want to log feedings, each of one animal, with the grams given
    solid_apply:
      module: zoo
      models:
        - { name: feeding, fields: { animal: { type: relation, to: animal }, grams: { type: integer } } }
