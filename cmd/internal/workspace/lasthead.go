package workspace

import (
	"cmp"
	"os"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// Damage near the end of Pebble's log looks like a crash, and silently drops
// acknowledged writes. So the journal's last head is also kept in a file of its
// own, and a head there that the database lacks means that writes were lost.
const (
	lastHeadFile = "last-head"
	lostHeadFile = "lost-head"
)

// CodeLostWrites means that the journal has gone backwards.
const CodeLostWrites = "lost_writes"

// noteHead does not sync: a note that lags behind raises no false alarm.
func (r Root) noteHead(head object.CID) {
	if file, err := os.OpenFile(r.Path(lastHeadFile), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(head.String())
		_ = file.Close()
	}
}

func (r Root) notedHead(file string) object.CID {
	text, _ := os.ReadFile(r.Path(file))
	head, _ := object.ParseCID(string(text))
	return head
}

// NotedHeads returns the journal entries that this store is known to have written.
func (r Root) NotedHeads() []object.CID {
	return slices.DeleteFunc([]object.CID{r.notedHead(lostHeadFile), r.notedHead(lastHeadFile)}, object.CID.IsZero)
}

// absentHead returns the head noted in a file, if the database lacks it.
func (w *Workspace) absentHead(file string) (object.CID, error) {
	head := w.Root.notedHead(file)
	if head.IsZero() {
		return head, nil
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
				WithRemedy("`mcl fsck --repair --from REMOTE`, or `mcl restore` a backup; to accept the loss, delete %s", w.Root.Path(file))
		}
	}
	return nil
}
