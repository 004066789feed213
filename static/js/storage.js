// The browser's storage, where it is allowed. Where it is blocked, nothing is remembered.

/** @param {string} key */
export function recall(key) {
  try {
    return localStorage.getItem(`firsttoken:${key}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {string} value
 * @returns {boolean} false if the storage is blocked or full
 */
export function remember(key, value) {
  try {
    localStorage.setItem(`firsttoken:${key}`, value);
    return true;
  } catch {
    return false;
  }
}
