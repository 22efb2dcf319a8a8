version: 1
description: A one-page briefing that weighs both sides
chain: researcher >> [advocate, sceptic] >> editor
roles:
  advocate: Make the strongest honest case for it, from the research. At most 200 words.
  sceptic:
    agent: researcher
    prompt: Look for evidence against it, and report the three strongest objections with their sources.
  editor: Join both sides into a one-page briefing that ends with a recommendation. Keep the sources.
