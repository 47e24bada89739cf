package lean

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// replyMark starts a line that is a reply, and not something that submitted code printed.
const replyMark = "\x1emcl "

// submittedMark is the line with which a checker turns from its imports to the submitted terms.
const submittedMark = "\x1emcl-submitted\n"

// A process is one running helper, spoken to in lines of JSON.
type process struct {
	pid     int
	scratch string
	// kill ends the process and all it started; reap then collects it.
	kill func()
	reap func() (exit int, signalled bool)

	in       *os.File
	out      *os.File
	replies  *bufio.Reader
	errs     *os.File
	log      bytes.Buffer  // the start of its standard error
	flooded  chan struct{} // closed when standard error passes the output limit
	silent   chan struct{} // closed when standard error ends; log may then be read
	served   int
	baseline int64 // private memory that it started with
	growth   int64 // private memory that it has kept since
	// checks is set for a checker. Its CPU time counts from its mark, and a worker's from the request.
	checks   bool
	cpuStart atomic.Int64 // negative until then
	// cpu and heartbeats are what the last request took.
	cpu        time.Duration
	heartbeats int64
	stopOnce   sync.Once
	exit       int
	crashed    bool
}

// newProcess makes the pipes of a process. It returns the child's three ends, which the caller closes.
func newProcess() (*process, []*os.File, error) {
	var ends []*os.File
	for range 3 {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(ends...)
			return nil, nil, err
		}
		ends = append(ends, r, w)
	}
	p := &process{
		in: ends[1], out: ends[2], errs: ends[4], replies: bufio.NewReaderSize(ends[2], 64<<10),
		flooded: make(chan struct{}), silent: make(chan struct{}),
		kill: func() {}, reap: func() (int, bool) { return 0, false },
	}
	go func() {
		defer close(p.silent)
		_, _ = io.CopyN(&p.log, p.errs, 4<<10)
		if _, err := io.CopyN(io.Discard, p.errs, maxOutput); err == nil {
			close(p.flooded)
		}
	}()
	return p, []*os.File{ends[0], ends[3], ends[5]}, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// stop ends the process and all that it started, and removes its scratch folder.
func (p *process) stop() {
	p.stopOnce.Do(func() {
		p.kill()
		select {
		case <-p.silent:
		case <-time.After(2 * time.Second):
		}
		p.exit, p.crashed = p.reap()
		closeAll(p.in, p.out, p.errs)
		if p.scratch != "" {
			removeScratch(p.scratch)
		}
	})
}

func removeScratch(dir string) {
	if os.Remove(dir) == nil || os.RemoveAll(dir) == nil {
		return
	}
	// Submitted code may have made folders that cannot be entered.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

type reply struct {
	Result     json.RawMessage `json:"result"`
	Refusal    *refusal        `json:"refusal"`
	Error      *string         `json:"error"`
	Heartbeats int64           `json:"heartbeats"`
}

var errFlooded = errors.New("too much output")

func (p *process) readReply() ([]byte, error) {
	var line []byte
	for total := 0; total <= maxOutput; {
		part, err := p.replies.ReadSlice('\n')
		total += len(part)
		line = append(line, part...)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil:
			return nil, err
		case bytes.HasPrefix(line, []byte(replyMark)):
			return line[len(replyMark):], nil
		default:
			if p.checks && string(line) == submittedMark {
				p.cpuStart.CompareAndSwap(-1, int64(cpuTime(p.pid)))
			}
			line = line[:0]
		}
	}
	return nil, errFlooded
}

// exchange sends one message and decodes the reply into result. A refusal is
// returned as a *refusal. If there is no reply, the process has been stopped.
func (p *process) exchange(ctx context.Context, limits Limits, message, result any) (replied bool, err error) {
	request, err := json.Marshal(message)
	if err != nil {
		return true, err
	}
	line, err := p.await(ctx, limits, append(request, '\n'))
	if err != nil {
		p.stop()
		if errors.Is(err, io.EOF) {
			err = p.whyItEnded()
		}
		return false, err
	}
	var r reply
	err = json.Unmarshal(line, &r)
	p.heartbeats = max(r.Heartbeats, 0)
	switch {
	case err == nil && r.Refusal != nil:
		return true, r.Refusal
	case err == nil && r.Error != nil:
		return true, refuse(object.ReasonUnavailable, "Lean could not finish: %s", *r.Error)
	case err != nil || json.Unmarshal(r.Result, result) != nil:
		p.stop()
		return false, refuse(object.ReasonUnavailable, "Lean's answer could not be read")
	}
	return true, nil
}

// await writes a request and waits for its reply, for as long as the process keeps within limits.
func (p *process) await(ctx context.Context, limits Limits, request []byte) ([]byte, error) {
	type answer struct {
		line []byte
		err  error
	}
	answered := make(chan answer, 1)
	before := privateMemory(p.pid)
	if p.cpuStart.Store(-1); !p.checks {
		p.cpuStart.Store(int64(cpuTime(p.pid)))
	}
	defer func() { p.cpu = max(p.cpu, p.cpuSpent()) }()
	p.cpu, p.heartbeats = 0, 0
	go func() {
		_, _ = p.in.Write(request) // If the process has gone, the read says so.
		line, err := p.readReply()
		answered <- answer{line, err}
	}()
	deadline, watch := time.NewTimer(limits.Timeout), time.NewTicker(20*time.Millisecond)
	defer deadline.Stop()
	defer watch.Stop()
	tooMuchOutput := refuse(object.ReasonResourceLimit, "Lean printed more than %d MiB", maxOutput>>20)
	for ticks := 1; ; ticks++ {
		select {
		case a := <-answered:
			if errors.Is(a.err, errFlooded) {
				return nil, tooMuchOutput
			}
			// Otherwise the answer would depend on when the last look fell.
			if limits.CPU > 0 && p.cpuSpent() > limits.CPU {
				return nil, outOfCPU()
			}
			return a.line, a.err
		case <-p.flooded:
			return nil, tooMuchOutput
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-deadline.C:
			return nil, refuse(object.ReasonResourceLimit, "the time limit ran out")
		case <-watch.C:
			if r := p.overstep(limits, before, ticks%10 == 0); r != nil {
				return nil, r
			}
		}
	}
}

// overstep returns the limit that the process has passed. A thorough look also counts the programs it started and its files.
func (p *process) overstep(limits Limits, before int64, thorough bool) *refusal {
	memory, cpu := privateMemory(p.pid)-before, p.cpuSpent()
	if thorough && p.scratch != "" {
		others := descendants(p.pid)
		if len(others) >= maxProcesses {
			return refuse(object.ReasonResourceLimit, "the file ran more than %d programs at once", maxProcesses)
		}
		for _, pid := range others {
			memory, cpu = memory+privateMemory(pid), cpu+cpuTime(pid)
		}
		if overflows(p.scratch) {
			return refuse(object.ReasonResourceLimit, "the file wrote more than %d MiB", maxScratch>>20)
		}
	}
	if memory > limits.Memory {
		return refuse(object.ReasonResourceLimit, "the memory limit of %d MiB ran out", limits.Memory>>20)
	}
	if p.cpu = max(p.cpu, cpu); limits.CPU > 0 && cpu > limits.CPU {
		return outOfCPU()
	}
	return nil
}

func outOfCPU() *refusal { return refuse(object.ReasonResourceLimit, "the CPU time limit ran out") }

func (p *process) cpuSpent() time.Duration {
	start := p.cpuStart.Load()
	if start < 0 {
		return 0
	}
	return max(cpuTime(p.pid)-time.Duration(start), 0)
}

func overflows(dir string) bool {
	const perEntry = 16 << 10 // so that many empty files count too
	var size int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrPermission) {
			size += maxScratch // What cannot be measured is too much.
		} else if err == nil {
			if info, err := entry.Info(); err == nil {
				size += max(info.Size(), perEntry)
			}
		}
		if size > maxScratch {
			return fs.SkipAll
		}
		return nil
	})
	return size > maxScratch
}

// cannotConfine is the helper's exit code when the sandbox cannot be put in force.
const cannotConfine = 126

// whyItEnded explains a stopped process that gave no reply.
func (p *process) whyItEnded() *refusal {
	var said string
	select {
	case <-p.silent:
		said = strings.TrimSpace(p.log.String())
	default:
	}
	r := refuse(object.ReasonElaborationFailed, "Lean exited with code %d before the end of the file", p.exit)
	switch {
	case p.crashed || strings.Contains(said, "out of memory") || strings.Contains(said, "Stack overflow"):
		r = refuse(object.ReasonResourceLimit, "Lean crashed or was stopped, most likely for lack of memory or stack")
	case p.exit == cannotConfine:
		r = refuse(object.ReasonUnavailable, "the sandbox could not be put in force")
	}
	if said != "" {
		r.Detail += fmt.Sprintf(" (%s)", plaintext.Shorten(said, 500))
	}
	r.passing = true
	return r
}
