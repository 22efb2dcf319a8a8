import {
  type ArgumentMetadata,
  ForbiddenException,
  type INestApplication,
  type PipeTransform,
} from '@nestjs/common';
import { PermissionMetadataService, RequestContextService } from '@solidxai/core';
import { DataSource, type EntityMetadata, type ObjectLiteral } from 'typeorm';

const recordsIn = (value: unknown): ObjectLiteral[] =>
  [value].flat().filter((each): each is ObjectLiteral => typeof each === 'object' && each !== null);

/** The permissions that saving these records takes, with those that TypeORM saves along with them. */
function toSave(entity: EntityMetadata, records: unknown): string[] {
  return recordsIn(records).flatMap((record) => [
    `${entity.name}Controller.${entity.hasId(record) ? 'update' : 'create'}`,
    ...entity.relations
      .filter(({ isCascadeInsert, isCascadeUpdate }) => isCascadeInsert || isCascadeUpdate)
      .flatMap((relation) => toSave(relation.inverseEntityMetadata, record[relation.propertyName])),
  ]);
}

/**
 * A body such as `{ linesCommand: 'delete', lines: [{ id: 7 }] }` writes to another model, and core checks only
 * the route's own permission. This asks for the other model's too. It is a pipe, since a guard cannot read a form.
 */
export class RelatedRecordsPipe implements PipeTransform {
  private readonly dataSource: DataSource;
  private readonly request: RequestContextService;
  private readonly permissions: PermissionMetadataService;

  constructor(app: INestApplication) {
    this.dataSource = app.get(DataSource);
    this.request = app.get(RequestContextService);
    this.permissions = app.get(PermissionMetadataService);
  }

  async transform(body: unknown, { type }: ArgumentMetadata): Promise<unknown> {
    if (type !== 'body') return body;
    for (const permission of new Set(recordsIn(body).flatMap((dto) => this.neededBy(dto)))) {
      if (this.request.getActiveUser()?.permissions.includes(permission)) continue;
      if ((await this.permissions.permissionExistsInRole('Public', permission)).length > 0) continue;
      throw new ForbiddenException(`Changing these related records needs the permission ${permission}.`);
    }
    return body;
  }

  private neededBy(dto: ObjectLiteral): string[] {
    const model = /^(?:Create|Update)(\w+)Dto$/.exec(dto.constructor?.name)?.[1];
    if (!model || !this.dataSource.hasMetadata(model)) return [];
    return this.dataSource.getMetadata(model).relations.flatMap(({ propertyName, inverseEntityMetadata }) => {
      const command = dto[`${propertyName}Command`];
      if (command === 'delete') return [`${inverseEntityMetadata.name}Controller.delete`];
      return command === 'create' || command === 'update'
        ? toSave(inverseEntityMetadata, dto[propertyName])
        : [];
    });
  }
}
