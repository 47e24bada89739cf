package workspace

import (
	"cmp"
	"os"

	"github.com/mathclaim/mcl/object"
)

// Damage near the end of Pebble's log looks like a crash, and silently drops
// acknowledged writes. So the journal's last head is also kept in a file of its
// own, and a head there that the database lacks means that writes were lost.
const (
	lastHeadFile = "last-head"
	lostHeadFile = "lost-head"
)

// CodeLostWrites is the code of the error for a journal that has gone backwards.
const CodeLostWrites = "lost_writes"

// noteHead does not sync: a note that lags behind raises no false alarm.
func (r Root) noteHead(head object.CID) {
	if file, err := os.OpenFile(r.Path(lastHeadFile), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(head.String())
		_ = file.Close()
	}
}

// absentHead returns the head noted in a file, if the database lacks it.
func (w *Workspace) absentHead(file string) (object.CID, error) {
	text, _ := os.ReadFile(w.Root.Path(file))
	var head object.CID
	if noted := head.UnmarshalText(text) == nil && !head.IsZero(); !noted {
		return object.CID{}, nil
	}
	if found, err := w.Store.Has(head); found || err != nil {
		return object.CID{}, err
	}
	return head, nil
}

// noteLoss keeps the sign of lost writes from being overwritten by the next
// write, and starts a new journal, since others may hold the lost entries.
func (w *Workspace) noteLoss() error {
	head, err := w.absentHead(lastHeadFile)
	if head.IsZero() {
		return err
	}
	return cmp.Or(w.Root.ForgetJournal(), os.Rename(w.Root.Path(lastHeadFile), w.Root.Path(lostHeadFile)))
}

// CheckJournal fails if the store lacks a write that it once acknowledged.
func (w *Workspace) CheckJournal() error {
	for _, file := range []string{lastHeadFile, lostHeadFile} {
		head, err := w.absentHead(file)
		if err != nil {
			return err
		}
		if !head.IsZero() {
			return object.Errorf(object.No, CodeLostWrites, "the journal has gone backwards: its entry %s was written and is now missing", head).
				WithObject(head.String()).
				WithRemedy("`mcl fetch` from a remote that has it, or `mcl restore` a backup; to accept the loss, delete %s", w.Root.Path(file))
		}
	}
	return nil
}
