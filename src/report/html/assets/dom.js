// What the other scripts share. The build joins them all into one, with this first.
'use strict';

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node|string)[]} children Strings become text, never markup.
 */
function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * The element of this kind that an event happened in.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement|null}
 */
function hit(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/**
 * Reads what `data_element` in markup.cc wrote.
 * @param {HTMLElement} element
 * @returns {Promise<unknown>}
 */
async function unpack(element) {
  const text = element.textContent ?? '';
  if (element.getAttribute('type') === 'application/json') return JSON.parse(text);
  const inflate = new (Reflect.get(window, 'DecompressionStream'))('deflate');
  return new Response(new Response(bytesOf(text)).body?.pipeThrough(inflate)).json();
}

/**
 * An element with a class.
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} className
 * @param {(Node|string)[]} children
 */
function styled(tag, className, ...children) {
  return make(tag, {className}, ...children);
}

let tasksUnderWay = 0;

/**
 * Marks the page as busy until the task has ended.
 * @param {() => Promise<unknown>} task
 */
async function whileBusy(task) {
  const [main] = all(document, 'main');
  tasksUnderWay++;
  main.setAttribute('aria-busy', 'true');
  try {
    await task();
  } finally {
    if (--tasksUnderWay === 0) main.removeAttribute('aria-busy');
  }
}
