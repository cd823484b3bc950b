// Files that are dropped or chosen. They go to the worker's memory, and nowhere else.

export const MAX_FILE_BYTES = 256 << 20;
export const MAX_FILES = 2000;

export interface Given {
  path: string;
  file: File;
}

/** A folder keeps its name and its shape. */
export async function droppedFiles(transfer: DataTransfer): Promise<Given[]> {
  const given: Given[] = [];
  const entries: FileSystemEntry[] = [];
  // The items can be read only before the first wait.
  for (const item of transfer.items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) entries.push(entry);
    else if (file) given.push({ path: file.name, file });
  }
  for (const entry of entries) {
    if (given.length > MAX_FILES) throw new Error(`more than ${MAX_FILES} files at once need the native build of rddsh`);
    if (entry.isDirectory) {
      entries.push(...(await entriesOf(entry as FileSystemDirectoryEntry)));
    } else {
      const file = await new Promise<File>((resolve, reject) => {
        (entry as FileSystemFileEntry).file(resolve, reject);
      });
      given.push({ path: entry.fullPath.slice(1), file });
    }
  }
  return given;
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((resolve, reject) => {
      reader.readEntries(resolve, reject);
    });
    if (more.length === 0) return entries;
    entries.push(...more);
  }
}

/** A copy, which stays as it is when the file on disk changes. */
export async function contentsOf({ path, file }: Given): Promise<Blob> {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`${path} is over ${MAX_FILE_BYTES >> 20} MiB, which needs the native build of rddsh`);
  }
  return new Blob([await file.arrayBuffer()]);
}

/** The file's name, or that of the folder in which it was dropped. */
export function topOf(path: string): string {
  return path.replace(/\/.*/, "");
}
