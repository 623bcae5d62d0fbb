//! The courtyard's materials.

use crate::{Material, Pattern};

const IVORY: [u8; 3] = [236, 224, 202];

const fn mottled(color: [u8; 3], accent: [u8; 3]) -> Material {
    Material::new(color, accent, Pattern::Mottled)
}

const fn bricks(color: [u8; 3], accent: [u8; 3], length: f64, height: f64) -> Material {
    Material::new(color, accent, Pattern::Bricks { length, height, joint: 0.014 })
}

pub(super) const fn striped(color: [u8; 3], width: f64) -> Material {
    Material::new(color, IVORY, Pattern::Stripes(width))
}

pub(super) const RED: [u8; 3] = [206, 62, 52];
pub(super) const GOLD: [u8; 3] = [240, 170, 50];
pub(super) const BLUE: [u8; 3] = [40, 86, 168];
pub(super) const TURQUOISE: [u8; 3] = [44, 156, 160];

pub(super) const FLOOR: Material =
    Material::new([226, 210, 184], [196, 140, 112], Pattern::Checker(0.5));
pub(super) const CORAL: Material = mottled([226, 132, 112], [208, 108, 96]);
pub(super) const OCHRE: Material = mottled([232, 184, 100], [216, 156, 76]);
pub(super) const TEAL: Material = bricks([66, 164, 170], [186, 214, 204], 0.4, 0.2);
pub(super) const LIMESTONE: Material = mottled(IVORY, [204, 188, 164]);
pub(super) const MASONRY: Material = bricks([228, 212, 186], [160, 138, 116], 0.5, 0.18);
pub(super) const MOSAIC: Material = Material::new(BLUE, IVORY, Pattern::Checker(0.09));
pub(super) const MARBLE: Material =
    Material { scale: 0.7, ..Material::new([240, 190, 96], [168, 84, 44], Pattern::Marble) };
pub(super) const WATER: Material =
    Material { scale: 0.45, ..Material::new([40, 156, 176], [160, 222, 222], Pattern::Marble) };
pub(super) const TERRACOTTA: Material = mottled([204, 112, 72], [172, 88, 60]);
pub(super) const COBALT: Material = mottled([52, 100, 186], [30, 62, 140]);
pub(super) const WOOD: Material = Material::new([164, 114, 72], [104, 68, 44], Pattern::Wood);
pub(super) const PAINTED_WOOD: Material =
    Material::new([62, 112, 176], [36, 72, 132], Pattern::Wood);
pub(super) const IRON: Material = mottled([62, 62, 70], [40, 38, 44]);
pub(super) const SOIL: Material = mottled([84, 62, 48], [52, 38, 32]);
pub(super) const ORANGE: Material = mottled([250, 156, 36], [240, 120, 24]);
pub(super) const AGAVE: Material = Material::new([132, 176, 146], [66, 122, 108], Pattern::Wood);
pub(super) const LEAVES: [Material; 3] = [
    mottled([62, 116, 62], [40, 88, 54]),
    mottled([98, 146, 66], [64, 116, 58]),
    mottled([140, 170, 76], [92, 140, 62]),
];
pub(super) const BLOSSOMS: [Material; 3] =
    [mottled([200, 48, 132], [156, 36, 116]), mottled([250, 206, 226], [232, 124, 184]), LEAVES[1]];
pub(super) const SKY: Material =
    Material { scale: 6.0, ..mottled([130, 180, 236], [240, 240, 244]) };
