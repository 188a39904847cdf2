// The app's IndexedDB as JSON, in which bytes are { bytes: [...] }.

export function readDatabase(page) {
  return page.evaluate(async () => {
    const result = (request) =>
      new Promise((done) => (request.onsuccess = () => done(request.result)));
    const [{ name, version }] = await indexedDB.databases();
    const database = await result(indexedDB.open(name));
    const stores = {};
    for (const store of database.objectStoreNames) {
      const records = database.transaction(store).objectStore(store);
      const [keys, values] = await Promise.all(
        [records.getAllKeys(), records.getAll()].map(result),
      );
      stores[store] = Object.fromEntries(keys.map((key, index) => [key, values[index]]));
    }
    database.close();
    return JSON.stringify({ name, version, stores }, (_, value) =>
      value instanceof Uint8Array ? { bytes: [...value] } : value,
    );
  });
}

/** In place of what is there. */
export function writeDatabase(page, json) {
  return page.evaluate(async (json) => {
    const { name, version, stores } = JSON.parse(json, (_, value) =>
      value.bytes ? Uint8Array.from(value.bytes) : value,
    );
    indexedDB.deleteDatabase(name);
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const [store, values] of Object.entries(stores)) {
        const records = opening.result.createObjectStore(store);
        for (const [key, value] of Object.entries(values)) records.put(value, key);
      }
    };
    await new Promise((done) => (opening.onsuccess = done));
    opening.result.close();
  }, json);
}
