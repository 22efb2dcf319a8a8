import { expect, test } from 'vitest';
import { chatWith } from './support.js';

test('/resume finds a session by words of its title, and carries on in it', async () => {
  const { chat, model } = await chatWith(['About leads', 'About posts', 'Carrying on']);
  await chat.send('/resume');
  await chat.waitFor('no earlier session');
  for (const [message, reply] of [
    ['Explain the CRM module', 'About leads'],
    ['Explain the blog module', 'About posts'],
  ]) {
    await chat.send(message);
    await chat.waitFor(reply);
    await chat.send('/clear');
    await chat.waitFor((screen) => !screen.includes(reply));
  }
  await chat.send('/resume');
  await chat.waitFor(/▸ Explain the blog module +just now\n {2}Explain the CRM module/);
  await chat.press('module crm');
  await chat.waitFor((screen) => !screen.includes('blog'));
  await chat.press('enter');
  await chat.waitFor('About leads');
  await chat.send('More');
  await chat.waitFor('Carrying on');
  expect(model.requests[2].messages.map(({ text }) => text)).toContain('About leads');
});

test('/fork goes on from an earlier turn, and /resume deletes the original after asking', async () => {
  const { chat, model } = await chatWith(['About leads', 'About posts', 'About tasks']);
  for (const word of ['leads', 'posts']) {
    await chat.send(`Explain ${word}`);
    await chat.waitFor(`About ${word}`);
  }
  await chat.send('/fork 1');
  await chat.waitFor((screen) => screen.includes('Forked from session') && !screen.includes('About posts'));
  await chat.send('Explain tasks');
  await chat.waitFor('About tasks');
  expect(JSON.stringify(model.requests[2].messages)).toMatch(/^(?!.*posts).*About leads/);

  await chat.send('/resume');
  await chat.waitFor('▸ Explain leads');
  await chat.press('ctrl+x');
  await chat.waitFor('again to delete for good: Explain leads');
  await chat.press('ctrl+x');
  await chat.waitFor('About tasks');
  await chat.send('/resume');
  await chat.waitFor('no earlier session');
});
