package porcelain

// Version is this release of mcl. It stays below 1.0.0 while `mcl acceptance`
// lists any item as not checked.
const Version = "0.9.0"
