package work

import (
	"encoding/json"

	"github.com/mathclaim/mcl/refs"
)

// ReadLocal reads a JSON row of one of the tables that never leave a store.
func ReadLocal[T any](store interface{ Local(string) refs.Table }, table string, key []byte) (row T, found bool, err error) {
	stored, found, err := store.Local(table).Get(key)
	if err == nil && found {
		err = json.Unmarshal(stored, &row)
	}
	return row, found, err
}

// WriteLocal writes such a row as part of an update.
func WriteLocal(tx *refs.Tx, table string, key []byte, row any) error {
	stored, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return tx.WriteLocal(table).Set(key, stored)
}

// SaveLocal is [WriteLocal] in an update of its own, which adds nothing to the journal.
func (s *Store) SaveLocal(table string, key []byte, row any) error {
	return s.Workspace.Store.Update(refs.UpdateOptions{DryRun: s.DryRun}, func(tx *refs.Tx) error { return WriteLocal(tx, table, key, row) })
}
