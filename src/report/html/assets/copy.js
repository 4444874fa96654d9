// The Copy button of a block of code.

/** @param {HTMLElement} button */
async function copyCode(button) {
  const code = button.nextElementSibling;
  if (!code) return;
  try {
    await navigator.clipboard.writeText(code.textContent ?? '');
    button.textContent = 'Copied';
  } catch {
    // A page that came over plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(code);
    button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected: now copy it';
  }
  setTimeout(() => button.textContent = 'Copy', 2000);
}
