package refs

import (
	"slices"

	"github.com/mathclaim/mcl/object"
)

// codeNoJournalKey means that the store was opened without the key that signs its journal.
const codeNoJournalKey = "no_journal_key"

// appendJournal signs an entry for the versions that this update added.
func (tx *Tx) appendJournal(idempotencyKey string) error {
	if len(tx.unjournaled) == 0 {
		return nil
	}
	id := tx.store.JournalID()
	if id == "" {
		return object.Errorf(object.BadInput, codeNoJournalKey, "the store was opened without a journal key").
			WithRemedy("set Options.Journal")
	}
	heads, err := tx.Ref(JournalPrefix + id)
	if err != nil {
		return err
	}
	entry := object.JournalEntry{Journal: id, IdempotencyKey: idempotencyKey}
	if len(heads) > 0 {
		last, err := object.Load[*object.JournalEntry](tx, heads[0])
		if err != nil {
			return err
		}
		entry.Sequence, entry.Previous, heads = last.Sequence, heads[0], heads[1:]
	}
	for versions := range slices.Chunk(tx.unjournaled, object.MaxEntryVersions) {
		entry.Sequence++
		entry.Versions = versions
		if err := object.Sign(&entry, tx.store.options.Journal); err != nil {
			return err
		}
		if entry.Previous, err = object.Save(tx, &entry); err != nil {
			return err
		}
	}
	tx.appended = entry.Previous
	return tx.setJournalHeads(id, append(heads, tx.appended))
}

func (tx *Tx) setJournalHeads(id string, heads []object.CID) error {
	slices.SortFunc(heads, object.CID.Compare)
	return tx.batch.Set(nameKey(spaceRef, JournalPrefix+id), packCIDs(heads), nil)
}

// HasEntry reports whether a journal entry is at or behind a head of its journal here.
func (r *Reader) HasEntry(c object.CID) (bool, error) {
	entry, err := object.Load[*object.JournalEntry](r, c)
	if object.HasCode(err, object.CodeMissingObject) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	heads, err := r.Ref(JournalPrefix + entry.Journal)
	if err != nil {
		return false, err
	}
	for _, at := range heads {
		for at != c {
			later, err := object.Load[*object.JournalEntry](r, at)
			if err != nil {
				return false, err
			}
			if later.Sequence <= entry.Sequence {
				break
			}
			at = later.Previous
		}
		if at == c {
			return true, nil
		}
	}
	return false, nil
}

// Follow takes in one entry of any journal: it checks the signature, adds the
// versions and moves that journal's head. The entry and its versions must be
// stored, and the entry before it followed. A fork keeps both branches.
func (tx *Tx) Follow(c object.CID) error {
	if known, err := tx.HasEntry(c); known || err != nil {
		return err
	}
	entry, err := object.Load[*object.JournalEntry](tx, c)
	if err != nil {
		return err
	}
	if _, err := entry.Author(); err != nil {
		return err
	}
	if err := tx.checkPrevious(c, entry); err != nil {
		return err
	}
	for _, version := range entry.Versions {
		record, err := object.LoadRecord(tx, version)
		if err != nil {
			return err
		}
		if _, err := tx.link(record); err != nil {
			return err
		}
	}
	heads, err := tx.Ref(JournalPrefix + entry.Journal)
	if err != nil {
		return err
	}
	heads = slices.DeleteFunc(heads, func(head object.CID) bool { return head == entry.Previous })
	return tx.setJournalHeads(entry.Journal, append(heads, c))
}

func (tx *Tx) checkPrevious(c object.CID, entry *object.JournalEntry) error {
	if entry.Previous.IsZero() {
		return nil
	}
	previous, err := object.Load[*object.JournalEntry](tx, entry.Previous)
	if err != nil {
		return err
	}
	followed, err := tx.HasEntry(entry.Previous)
	if err == nil && (!followed || previous.Journal != entry.Journal || previous.Sequence+1 != entry.Sequence) {
		return object.Errorf(object.No, object.CodeCorrupt, "entry %d of journal %s does not follow the entry before it", entry.Sequence, entry.Journal).
			WithObject(c.String()).WithRemedy("get the journal again from its owner")
	}
	return err
}
