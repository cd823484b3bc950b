//! How much memory this process may use.

use std::path::{Path, PathBuf};

/// The machine's memory in bytes, or the tightest limit of the control groups that hold this process.
pub fn memory() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limit = group_limit(&groups, Path::new("/sys/fs/cgroup"));
    [installed(), limit].into_iter().flatten().min()
}

#[cfg(target_os = "linux")]
fn installed() -> Option<u64> {
    let machine = rustix::system::sysinfo();
    (machine.totalram as u64).checked_mul(machine.mem_unit.into())
}

#[cfg(not(target_os = "linux"))]
fn installed() -> Option<u64> {
    let answer = std::process::Command::new("sysctl").args(["-n", "hw.memsize"]).output().ok()?;
    String::from_utf8_lossy(&answer.stdout).trim().parse().ok()
}

/// `groups` has a line `ID:CONTROLLERS:PATH` for each hierarchy. A group's parents limit it too.
fn group_limit(groups: &str, root: &Path) -> Option<u64> {
    let mut files: Vec<PathBuf> = Vec::new();
    for line in groups.lines() {
        let [_, controllers, path] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        let (mount, file) = if controllers.is_empty() {
            (root.to_path_buf(), "memory.max")
        } else if controllers.split(',').any(|controller| controller == "memory") {
            (root.join("memory"), "memory.limit_in_bytes")
        } else {
            continue;
        };
        let own = Path::new(path.trim_start_matches('/'));
        files.extend(own.ancestors().map(|group| mount.join(group).join(file)));
    }
    // A group with no limit holds the word `max`.
    files.iter().filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        group_limit(groups, root.path())
    }

    #[test]
    fn the_tightest_limit_on_the_way_to_the_root_counts() {
        let files = [("a/b/memory.max", "max\n"), ("a/memory.max", "4096\n"), ("other/memory.max", "1\n")];
        assert_eq!(limit("0::/a/b\n", &files), Some(4096));
        assert_eq!(limit("0::/\n", &files), None);
    }

    #[test]
    fn the_first_version_of_control_groups_is_read() {
        let files = [("memory/job/memory.limit_in_bytes", "512\n"), ("memory/memory.limit_in_bytes", "9000\n")];
        assert_eq!(limit("5:cpu:/x\n4:memory:/job\n", &files), Some(512));
    }
}
