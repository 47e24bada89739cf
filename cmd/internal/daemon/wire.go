// Package daemon lets many commands share one store and one warm Lean.
//
// Pebble admits one process, so a store's daemon owns it and runs the others'
// requests, which arrive on a Unix socket that only the user can reach. One
// connection carries one request with its standard streams; closing it cancels the request.
package daemon

import (
	"encoding/gob"
	"fmt"
	"io"
	"net"
	"os"
	"sync"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
)

type operation int

// These numbers, and the fields Build, Operation and OtherBuild, never change,
// so that any release can tell any other to step aside.
const (
	opRun operation = iota + 1
	opStatus
	opStop
	opYield // close the store for another process
	opHold  // stay up while this connection lasts
)

type hello struct {
	Build     string
	Operation operation
	Request   porcelain.Request
}

// A frame goes from the daemon to its client.
type frame struct {
	// Accepted comes first. Until it does, the request has had no effect.
	Accepted       bool
	OtherBuild     bool
	Stdout, Stderr []byte
	// WantInput asks for one [input]. Stdin is read only if an action reads it.
	WantInput bool
	Done      bool
	Reply     porcelain.Reply
	Error     *object.Error
	Status    Status
}

type input struct {
	Data []byte
	End  bool
}

type connection struct {
	net.Conn
	decoder *gob.Decoder
	sending sync.Mutex
	encoder *gob.Encoder
}

func newConnection(conn net.Conn) *connection {
	return &connection{Conn: conn, decoder: gob.NewDecoder(conn), encoder: gob.NewEncoder(conn)}
}

func (c *connection) send(message any) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.encoder.Encode(message)
}

type frameWriter struct {
	connection *connection
	stderr     bool
}

func (w frameWriter) Write(data []byte) (int, error) {
	if w.stderr {
		return len(data), w.connection.send(frame{Stderr: data})
	}
	return len(data), w.connection.send(frame{Stdout: data})
}

// inputReader is the client's stdin, as an action in the daemon sees it.
type inputReader struct {
	connection *connection
	inputs     <-chan input
	pending    input
}

func (r *inputReader) Read(buffer []byte) (int, error) {
	for len(r.pending.Data) == 0 {
		if r.pending.End {
			return 0, io.EOF
		}
		if err := r.connection.send(frame{WantInput: true}); err != nil {
			return 0, err
		}
		var open bool
		if r.pending, open = <-r.inputs; !open {
			return 0, io.ErrUnexpectedEOF
		}
	}
	n := copy(buffer, r.pending.Data)
	r.pending.Data = r.pending.Data[n:]
	return n, nil
}

// build tells this program from any other, even another build of one version.
var build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return porcelain.Version
	}
	return fmt.Sprintf("%s %d %d", porcelain.Version, info.Size(), info.ModTime().UnixNano())
})
