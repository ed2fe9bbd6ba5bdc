package results

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
)

// A Table maps keys to numbers above zero in a scratch file, so that its size
// costs no memory. It is a hash table with linear probing, and is built anew by each run.
//
// An embedded database would map its file, which counts as the process's memory.
type Table struct {
	folder      string
	file        TempFile
	slots, used int64
}

// A slot is a key and its number, which is zero if the slot is free.
type slot [len(Key{}) + 8]byte

func (s *slot) key() Key { return Key(s[:len(Key{})]) }

func (s *slot) number() uint64 { return binary.LittleEndian.Uint64(s[len(Key{}):]) }

const slotBytes = int64(len(slot{}))

// NewTable makes its file as NewTempFile does.
func NewTable(folder string) (*Table, error) {
	const firstSlots = 1 << 10
	return tableOf(folder, firstSlots)
}

func tableOf(folder string, slots int64) (*Table, error) {
	file, err := NewTempFile(folder)
	if err != nil {
		return nil, err
	}
	if err := file.Truncate(slots * slotBytes); err != nil {
		file.Discard()
		return nil, err
	}
	return &Table{folder: folder, file: file, slots: slots}, nil
}

// Close removes the file.
func (t *Table) Close() { t.file.Discard() }

// find returns the offset of the key's slot or of the free one that it would take, and its number.
func (t *Table) find(k Key) (offset int64, number uint64, err error) {
	var s slot
	for i := int64(binary.LittleEndian.Uint64(k[:]) % uint64(t.slots)); ; i = (i + 1) % t.slots {
		if _, err := t.file.ReadAt(s[:], i*slotBytes); err != nil {
			return 0, 0, err
		}
		if s.number() == 0 || s.key() == k {
			return i * slotBytes, s.number(), nil
		}
	}
}

// get returns zero for a key that has no number.
func (t *Table) get(k Key) (uint64, error) {
	_, number, err := t.find(k)
	return number, err
}

// Update stores what change makes of the key's number, and returns it.
func (t *Table) Update(k Key, change func(old uint64) uint64) (uint64, error) {
	if 2*t.used >= t.slots {
		if err := t.grow(); err != nil {
			return 0, err
		}
	}
	offset, old, err := t.find(k)
	if err != nil {
		return 0, err
	}
	if old == 0 {
		t.used++
	}
	number := change(old)
	_, err = t.file.WriteAt(binary.LittleEndian.AppendUint64(k[:], number), offset)
	return number, err
}

func (t *Table) put(k Key, number uint64) error {
	_, err := t.Update(k, func(uint64) uint64 { return number })
	return err
}

func (t *Table) grow() error {
	const factor = 4
	larger, err := tableOf(t.folder, factor*t.slots)
	if err != nil {
		return err
	}
	in := bufio.NewReader(io.NewSectionReader(t.file, 0, t.slots*slotBytes))
	var s slot
	for range t.slots {
		_, err := io.ReadFull(in, s[:])
		if err == nil && s.number() != 0 {
			err = larger.put(s.key(), s.number())
		}
		if err != nil {
			larger.Close()
			return err
		}
	}
	t.Close()
	*t = *larger
	return nil
}

// A TempFile holds what would not fit in memory.
type TempFile struct{ *os.File }

// NewTempFile makes one in the folder, or for "" among the system's temporary files.
func NewTempFile(folder string) (TempFile, error) {
	file, err := os.CreateTemp(folder, "redraft")
	if err == nil {
		_ = os.Remove(file.Name()) // Where an open file can be removed, not even a kill leaves it behind.
	}
	return TempFile{file}, err
}

// Discard closes and removes the file.
func (f TempFile) Discard() {
	_ = f.Close() // Nothing in it is needed again.
	_ = os.Remove(f.Name())
}
