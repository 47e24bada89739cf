package refs

import "github.com/mathclaim/mcl/object"

// These refs belong to one store, and no push or fetch carries them.
const (
	// Head points at the version of the current checkout.
	Head = "refs/HEAD"
	// SnapshotPrefix is followed by the CID of a snapshot that this store keeps.
	SnapshotPrefix = "refs/snapshots/"
)

// SetHead makes a recorded version of a checkout the current one.
func (tx *Tx) SetHead(checkout object.CID) error {
	return tx.batch.Set(nameKey(spaceRef, Head), checkout.Bytes(), nil)
}

// KeepSnapshot keeps a stored snapshot from being collected, or with keep false stops doing so.
func (tx *Tx) KeepSnapshot(snapshot object.CID, keep bool) error {
	key := nameKey(spaceRef, SnapshotPrefix+snapshot.String())
	if !keep {
		return tx.batch.Delete(key, nil)
	}
	return tx.batch.Set(key, snapshot.Bytes(), nil)
}
