// Package powercut is for tests. It has the kernel report each fsync and fdatasync that
// this process really makes, and so knows what would be left of its files without power.
package powercut

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Disk is what has been synced. A file has the content of its last sync. A name exists once
// its directory has been synced or, as on ext4 and XFS, once a file has been synced under it.
type Disk struct {
	mu      sync.Mutex
	isCut   bool
	failure error
	files   map[inode]content
	folders map[inode]map[string]entry
	held    map[inode]*os.File // kept open, so that no inode number is used again
}

type inode uint64

// content leaves out the hole that bbolt keeps at the end of a file.
type content struct {
	data []byte
	size int64
}

func readContent(file *os.File) (c content, err error) {
	var end int64
	for {
		data, err := file.Seek(end, unix.SEEK_DATA)
		if err != nil {
			break
		}
		end, _ = file.Seek(data, unix.SEEK_HOLE)
	}
	c.data = make([]byte, end)
	_, err = file.ReadAt(c.data, 0)
	if err == nil {
		c.size, err = file.Seek(0, io.SeekEnd)
	}
	return c, err
}

type entry struct {
	inode inode
	isDir bool
}

// Watch starts to follow every thread of the process, for good.
func Watch() (*Disk, error) {
	listener, err := trapSyncs()
	if err != nil {
		return nil, fmt.Errorf("have the kernel report syncs: %w", err)
	}
	d := &Disk{files: map[inode]content{}, folders: map[inode]map[string]entry{}, held: map[inode]*os.File{}}
	go d.answer(listener)
	return d, nil
}

func trapSyncs() (listener uintptr, err error) {
	const (
		loadCall    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		jumpIfEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		finish      = unix.BPF_RET | unix.BPF_K
	)
	filter := []unix.SockFilter{
		{Code: loadCall},
		{Code: jumpIfEqual, K: unix.SYS_FSYNC, Jt: 2},
		{Code: jumpIfEqual, K: unix.SYS_FDATASYNC, Jt: 1},
		{Code: finish, K: unix.SECCOMP_RET_ALLOW},
		{Code: finish, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return listener, nil
}

// The kernel's seccomp_notif and seccomp_notif_resp.
type (
	notification struct {
		id   uint64
		_    [24]byte
		args [6]uint64
	}
	reply struct {
		id uint64
		_  [16]byte // success, without making the call
	}
)

// answer notes each sync while its caller waits.
func (d *Disk) answer(listener uintptr) {
	for {
		var call notification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call)))
		if errno != 0 {
			continue // interrupted by a signal
		}
		d.mu.Lock()
		if path, err := os.Readlink(fmt.Sprint("/proc/self/fd/", call.args[0])); err == nil && !d.isCut {
			if err := d.sync(path); !errors.Is(err, fs.ErrNotExist) {
				d.failure = errors.Join(d.failure, err)
			}
		}
		d.mu.Unlock()
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&reply{id: call.id})))
	}
}

func (d *Disk) identify(path string) (entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return entry{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return entry{}, errors.Join(err, file.Close())
	}
	found := entry{inode(info.Sys().(*syscall.Stat_t).Ino), info.IsDir()}
	if d.held[found.inode] != nil {
		return found, file.Close()
	}
	d.held[found.inode] = file
	d.folders[found.inode] = map[string]entry{}
	return found, nil
}

func (d *Disk) sync(path string) error {
	synced, err := d.identify(path)
	if err != nil {
		return err
	}
	if !synced.isDir {
		folder, err := d.identify(filepath.Dir(path))
		if err == nil {
			d.folders[folder.inode][filepath.Base(path)] = synced
			d.files[synced.inode], err = readContent(d.held[synced.inode])
		}
		return err
	}
	names, err := os.ReadDir(path)
	d.folders[synced.inode] = map[string]entry{}
	for _, name := range names {
		if found, err := d.identify(filepath.Join(path, name.Name())); err == nil {
			d.folders[synced.inode][name.Name()] = found
		}
	}
	return err
}

// Cut makes every later sync count for nothing.
func (d *Disk) Cut() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.isCut = true
}

// Restore ends a cut.
func (d *Disk) Restore() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.isCut = false
}

// Revert replaces all that is in a directory with what had been synced.
func (d *Disk) Revert(dir string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	root, err := d.identify(dir)
	err = errors.Join(d.failure, err, os.RemoveAll(dir))
	if err != nil {
		return err
	}
	return d.rebuild(dir, root)
}

// rebuild also counts what it writes as synced, since it stands for what is on the disk.
func (d *Disk) rebuild(path string, from entry) error {
	if !from.isDir {
		file := d.files[from.inode]
		return errors.Join(os.WriteFile(path, file.data, 0o600), os.Truncate(path, file.size), d.sync(path))
	}
	err := os.Mkdir(path, 0o700)
	for name, inside := range d.folders[from.inode] {
		err = errors.Join(err, d.rebuild(filepath.Join(path, name), inside))
	}
	return errors.Join(err, d.sync(path))
}
