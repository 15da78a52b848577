// @vitest-environment happy-dom
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { pillPlacer } from '../../components/page/place-pill.ts';

const FOOTER = '<footer><div data-slot="sidebar.footer.action"></div></footer>';
const HEADER = '<header><div data-slot="conversation.session.header.utilities"></div></header>';

const nextFrames = async () => {
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
};

function start() {
  const pill = document.createElement('div');
  // happy-dom lays nothing out.
  pill.getBoundingClientRect = () => new DOMRect(0, 0, 80, 20);
  pill.style.visibility = 'visible';
  document.elementsFromPoint = () => [];
  const life = new AbortController();
  onTestFinished(() => life.abort());
  const look = pillPlacer(pill, life.signal);
  look();
  return { pill, look, life, bar: () => pill.closest('header, footer')?.localName };
}

beforeEach(() => {
  document.body.innerHTML = FOOTER;
});

test('a pill that dsh drops comes back without a look, until its lifetime ends', async () => {
  const { pill, life, bar } = start();
  pill.remove();
  await expect.poll(bar).toBe('footer');
  life.abort();
  pill.remove();
  await nextFrames();
  expect(pill.isConnected).toBe(false);
});

test('a look moves the pill to a better slot, and measures nothing while the slots stay', async () => {
  const { look, bar } = start();
  document.body.insertAdjacentHTML('afterbegin', HEADER);
  look();
  expect(bar()).toBe('header');
  const measured = vi.spyOn(document.querySelector('header'), 'scrollWidth', 'get');
  look();
  await nextFrames();
  expect(measured).not.toHaveBeenCalled();
  document.querySelector('header').append('A longer title');
  await expect.poll(() => measured).toHaveBeenCalled();
});
