use std::fs;

use ndarray::array;
use stereo_core::DisparityMap;
use stereo_io::{read_disparity, read_rectified_rig, write_disparity};

fn map(value: f32) -> DisparityMap {
    DisparityMap::from_values(array![[value]]).unwrap()
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    write_disparity(&path, &map(3.0)).unwrap();
    let message = write_disparity(&path, &map(300.0)).unwrap_err().to_string();
    assert!(message.contains("a.png: ") && message.contains("300"), "{message}");
    assert_eq!(read_disparity(&path).unwrap(), map(3.0));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn missing_empty_and_oversized_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("calib.txt");
    assert!(read_rectified_rig(&path).unwrap_err().to_string().contains("calib.txt: "));
    fs::write(&path, "").unwrap();
    assert!(read_rectified_rig(&path).unwrap_err().to_string().ends_with("it is empty"));
    fs::File::create(&path).unwrap().set_len(2 << 20).unwrap();
    assert!(read_rectified_rig(&path).unwrap_err().to_string().contains("limit"));
}

#[cfg(unix)]
#[test]
fn writes_have_ordinary_permissions_and_follow_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [plain, path, link] = ["plain", "a.pfm", "link.pfm"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    write_disparity(&path, &map(1.0)).unwrap();
    assert_eq!(mode(&path), mode(&plain));

    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    write_disparity(&link, &map(2.0)).unwrap();
    assert!(link.is_symlink());
    assert_eq!((read_disparity(&path).unwrap(), mode(&path)), (map(2.0), 0o640));

    fs::set_permissions(&path, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(write_disparity(&path, &map(3.0)).is_err());
}
