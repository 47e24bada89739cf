package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// paragraphs returns real text, prose and formulas mixed: the paragraphs of
// the Lean toolchain's own sources, shuffled alike in every run.
func (b *bench) paragraphs() ([]string, error) {
	texts, err := b.paragraphsInOrder()
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	return texts[:min(len(texts), b.size(len(texts)))], err
}

func (b *bench) paragraphsInOrder() ([]string, error) {
	toolchain, err := lean.Find(b.dir, os.Getenv)
	if err != nil {
		return nil, err
	}
	var texts []string
	err = filepath.WalkDir(filepath.Join(toolchain.Root, "src", "lean"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".lean" {
			return err
		}
		source, err := os.ReadFile(path)
		for paragraph := range strings.SplitSeq(string(source), "\n\n") {
			if paragraph = strings.TrimSpace(paragraph); paragraph != "" && !strings.ContainsRune(paragraph, 0) {
				texts = append(texts, paragraph)
			}
		}
		return err
	})
	return texts, err
}

func paragraphName(i int) string { return fmt.Sprint("p", i) }

func (b *bench) inStore(folder string, use func(*refs.Store) error) error {
	opened, err := workspace.Open(workspace.Root(b.path(folder)), false)
	if err != nil {
		return err
	}
	return errors.Join(use(opened.Store), opened.Close())
}

// storeClaims makes a store with a claim for each text, and times it up to closing the store.
func (b *bench) storeClaims(folder string, texts []string, indexed bool) (time.Duration, error) {
	if _, err := b.run("mcl", "init", folder); err != nil {
		return 0, err
	}
	return median(1, func() error {
		return b.inStore(folder, func(store *refs.Store) error {
			if indexed {
				return writeClaims(store, texts)
			}
			return errors.Join(store.DeferIndexes(), writeClaims(store, texts))
		})
	})
}

func writeClaims(store *refs.Store, texts []string) error {
	count, now := 0, object.TimeOf(time.Now())
	for batch := range slices.Chunk(texts, 5000) {
		err := store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error {
			for _, text := range batch {
				body, err := object.Save(tx, &object.Claim{Text: text})
				if err != nil {
					return err
				}
				version := &object.Version{
					Entity: object.NewEntityID(), Of: object.KindClaim, Name: paragraphName(count), Body: body,
					Actor: object.Actor{Name: "bench"}, Time: now,
				}
				if _, err := tx.Add(version); err != nil {
					return err
				}
				count++
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
